"""Name a place in a schema as its author thinks of it."""

from toolhone.core.documents import Pointer


def schema_path(at: Pointer) -> str:
    """`filters[].field` for a pointer into a definition. It is empty for a schema's root."""
    path, keys = "", iter(at[1:])
    for key in keys:
        if key in ("properties", "$defs", "definitions"):
            path += f".{next(keys, '')}"
        elif key == "items":
            path += "[]"
    return path.strip(".")


def schema_place(at: Pointer) -> str:
    """A phrase for the same place."""
    whole = "output schema" if at[:1] == ("outputSchema",) else "input schema"
    if not (path := schema_path(at)):
        return f"The {whole}"
    return f"`{path}`" if whole == "input schema" else f"`{path}` of the {whole}"
