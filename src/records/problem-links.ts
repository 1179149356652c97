import type { Problem } from '../engine/model.js';

export interface ProblemLink {
  readonly text: string;
  /** The property tab that holds the field at fault. */
  readonly tab?: string;
}

/** For the partial `records/problems`. It takes a `ProblemsError`, or an activity's failure. */
export function problemLinks({
  details,
  problems,
}: {
  details: readonly string[];
  problems?: readonly Problem[];
}): ProblemLink[] {
  return details.map((text, position) => {
    const problem = problems?.[position];
    return { text, tab: problem && `/tabs/object/${problem.objectId}?field=${encodeURIComponent(problem.property)}` };
  });
}
