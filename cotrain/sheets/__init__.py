"""Tables as spreadsheets save them: reading one for learning, and writing results back."""

from cotrain.sheets.sheet import Sheet, read_like, read_sheet
from cotrain.sheets.writing import write_predictions, write_suggestions

__all__ = ["Sheet", "read_like", "read_sheet", "write_predictions", "write_suggestions"]
