"""Filling in the templates."""

from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("rocpanel.report"), autoescape=True)


def render(page: str, **content: Any) -> str:
    return _TEMPLATES.get_template(f"{page}.html").render(content)
