from metal.cli import main

main()
