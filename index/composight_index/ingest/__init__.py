"""Images into the gallery: uploads, folders and jobs."""
