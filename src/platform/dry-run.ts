import type { Context } from './context.js';

class Undone extends Error {
  constructor(readonly result: unknown) {
    super();
  }
}

/** Does the work in full and then undoes it, so that a preview refuses exactly what the real thing would. */
export async function dryRun<T>(context: Context, work: (context: Context) => Promise<T>): Promise<T> {
  try {
    return await context.db.savepoint(async (db) => {
      throw new Undone(await work({ ...context, db }));
    });
  } catch (error) {
    if (error instanceof Undone) return error.result as T;
    throw error;
  }
}
