"""The running parts that routes share: queues, tasks and the gallery."""
