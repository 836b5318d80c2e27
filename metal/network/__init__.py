"""The CNN-CNN-LSTM and its task head."""
