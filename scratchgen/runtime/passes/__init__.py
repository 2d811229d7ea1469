"""From a script's IR to a plan that leaves a back end nothing to decide about its meaning."""
