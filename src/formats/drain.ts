/** Runs a reading for the sake of what its listener hears, to its end or until that is enough. */
export async function drain<Step>(steps: AsyncIterable<Step>, isEnough?: (step: Step) => boolean): Promise<void> {
  for await (const step of steps) if (isEnough?.(step)) return;
}
