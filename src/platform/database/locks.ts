/** The first key of each two-key advisory lock. The second is the id of what is locked, or 0. */
export const LOCK_SPACE = {
  migration: 0x4d52_0001,
  model: 0x4d52_0002,
  table: 0x4d52_0003,
  activity: 0x4d52_0004,
  accounts: 0x4d52_0005,
  turn: 0x4d52_0006,
  alone: 0x4d52_0007,
  job: 0x4d52_0008,
  segment: 0x4d52_0009,
  backup: 0x4d52_0090,
  firstImport: 0x4d52_0020,
  inbox: 0x4d52_0070,
} as const;
