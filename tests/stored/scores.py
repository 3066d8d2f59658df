def picture_score(gallery, id, text):
    """A hit's score under a name that says nothing, since a name with the words raises it."""
    gallery.images.put("7.png", gallery.images.file(id).data)
    [score] = (hit.score for hit in gallery.search(text).hits if hit.image.id == "7.png")
    gallery.images.delete("7.png")
    return score
