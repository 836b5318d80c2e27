# wandb sweep configs/sweeps/few-nerd.yaml, then the `wandb agent` command that it prints.
name: few-nerd
program: metal
method: bayes
run_cap: 20
metric: {name: dev/best_f1, goal: maximize}
parameters:
  train.learning_rate: {distribution: log_uniform_values, min: 0.0003, max: 0.005}
  train.head_learning_rate: {distribution: log_uniform_values, min: 0.003, max: 0.03}
  network.dropout: {values: [0.1, 0.3, 0.5]}
  episodes.open: {values: [0.25, 0.5, 0.75]}
# The shell gives each run a folder of its own.
command:
  - sh
  - -c
  - exec metal train few-nerd "$@" --out "runs/sweep/$WANDB_RUN_ID"
  - sh
  - ${args_no_hyphens}
