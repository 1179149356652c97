/** What is wrong with a pattern, as a sentence for its writer. */
export class PatternProblem extends Error {}

export function problemWith(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    if (error instanceof PatternProblem) return error.message;
    throw error;
  }
}
