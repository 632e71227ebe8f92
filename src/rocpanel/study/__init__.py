"""A study as the rest of the package sees it, whatever file it came from."""

from rocpanel.study.design import Design, Factor
from rocpanel.study.schema import Column, Schema
from rocpanel.study.study import Exclusion, Study, without_columns

__all__ = ["Column", "Design", "Exclusion", "Factor", "Schema", "Study", "without_columns"]
