"""SigLIP and SigLIP 2, written to ONNX from their weights."""
