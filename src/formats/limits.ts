export const MAX_COLUMNS = 1_000;
export const MAX_CELL_LENGTH = 1_000_000;
export const MAX_ROW_LENGTH = 5_000_000;
export const MAX_PROBLEMS = 100;
export const MAX_NESTING = 64;
export const MAX_FOOTER_ROWS = 1_000;
export const MAX_HEADER_LINE = 100_000;
export const MAX_REJECTED_ROWS = 100_000;
/** A workbook's shared texts are the one part of a file that is held in memory. */
export const MAX_SHARED_TEXT_BYTES = 100 * 1024 ** 2;

export const MAX_ARCHIVE_ENTRIES = 10_000;
export const MAX_ARCHIVE_DEPTH = 3;
export const MAX_UNPACKED_BYTES = 20 * 1024 ** 3;
/** Data packs up to about 50 times. A small archive may do better, and is no danger. */
export const MAX_PACKING_RATIO = 200;
export const ALWAYS_UNPACKED_BYTES = 256 * 1024 ** 2;

/** Excel's own limits. The header takes one of a sheet's rows. */
export const MAX_EXCEL_RECORDS = 1_048_575;
export const MAX_EXCEL_CELL_LENGTH = 32_767;
export const MAX_EXCEL_STYLES = 65_490;
/** Excel keeps this many digits. Any more in the file are noise from binary fractions. */
export const EXCEL_DIGITS = 15;
