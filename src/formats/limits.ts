export const MAX_COLUMNS = 1_000;
export const MAX_CELL_LENGTH = 1_000_000;
export const MAX_ROW_LENGTH = 5_000_000;
export const MAX_PROBLEMS = 100;
