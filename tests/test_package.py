import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_carries_the_recipes_the_models_the_page_and_the_demo(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", tmp_path, ROOT], check=True)
    script = """
import metal, metal.demo, pathlib
assert pathlib.Path(metal.__file__).parents[1] == pathlib.Path.cwd()
assert metal.load_config("few-nerd-maml").learner.name == "maml"
assert metal.load("en").config.words.revision
assert pathlib.Path("metal/annotate/static/index.html").exists()
assert metal.read(metal.load_config(metal.demo.FOLDER / "recipe.yaml").data.train[0].path)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_episodes_imports_neither_torch_nor_metal():
    script = "import episodes, sys; assert not {'torch', 'metal'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
