from rocpanel.readers.delimited import read_delimited
from rocpanel.readers.sample_sheet import SampleSheet
from rocpanel.readers.source import open_lines
from rocpanel.readers.wide import read_wide


def read_layout(path, samples, request, account):
    def table(path, all_text):
        with open_lines(path, request.encoding, account) as lines:
            return read_delimited(
                lines,
                path.name,
                account,
                names=request.text_columns,
                decimal=request.decimal,
                all_text=all_text,
            )

    sheet = SampleSheet(table(samples, True), request) if samples else None
    return read_wide(table(path, False), request, sheet, account), sheet
