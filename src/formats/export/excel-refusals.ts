import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { MAX_EXCEL_CELL_LENGTH, MAX_EXCEL_RECORDS } from '../limits.js';

export function tooManyForExcel(): UserError {
  return new UserError(`An Excel sheet holds ${formatCount(MAX_EXCEL_RECORDS)} records. Filter them, or export CSV.`);
}

export function tooLongForExcel(attribute: string): UserError {
  const limit = formatCount(MAX_EXCEL_CELL_LENGTH);
  return new UserError(`${attribute} has a value longer than the ${limit} characters of an Excel cell. Export CSV.`);
}
