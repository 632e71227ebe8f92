"""Taking a locked panel to a new site or assay."""

from rocpanel.sites.moving import transfer

__all__ = ["transfer"]
