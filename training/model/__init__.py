"""The network, pretrained models, and the folder that a finished model lies in."""
