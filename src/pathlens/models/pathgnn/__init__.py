"""PathGNN, the graph neural network on pathway topologies of Liang et al. (2022)."""
