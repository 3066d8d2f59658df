"""The model card, written from the manifest."""

from composight.model.manifest import Manifest

_OPTIMISTIC = (
    "- Figures on val are optimistic, since val chose the settings. `composight evaluate` "
    "scores the test split."
)


def model_card(manifest: Manifest) -> str:
    recipe, vocabulary = manifest.recipe, manifest.vocabulary
    facts = {
        "Method": manifest.method,
        "Seed": manifest.seed,
        "Backbone": f"`{recipe.backbone}`, {recipe.size} pixels, {recipe.precision}",
        "Feature fingerprint": f"`{manifest.fingerprint}`",
        **(
            {"Regions in a photo": recipe.regions.count}
            if manifest.regions and recipe.regions
            else {}
        ),
        "Attributes": len(vocabulary.attributes),
        "Objects": len(vocabulary.objects),
        "Compositions with training images": len(manifest.seen),
        "Declared compositions without": len(manifest.unseen),
        **_tuning(manifest),
        "Feasibility threshold": f"{manifest.feasibility_threshold:.2f}",
        **{f"`{name}`, percent": f"{value:.1f}" for name, value in manifest.metrics.items()},
    }
    lines = [
        f"# Composight model {manifest.id}",
        "",
        "| | |",
        "|---|---|",
        *(f"| {name} | {value} |" for name, value in facts.items()),
        "",
        *(f"- {note}" for note in manifest.notes),
        *([_OPTIMISTIC] if manifest.metrics or not manifest.factorised else []),
        "- The files in `backbone/` derive from the backbone's weights and keep its licence.",
        "",
        "Serve it with `composight serve --model FOLDER`.",
    ]
    return "\n".join(lines) + "\n"


def _tuning(manifest: Manifest) -> dict[str, object]:
    if manifest.factorised:
        return {"Held-out labels that calibrated it": manifest.factorised.calibrated_on}
    return {
        "Bias for those without, closed world": f"{manifest.bias:.2f}",
        "The same, open world": f"{manifest.open_bias:.2f}",
    }
