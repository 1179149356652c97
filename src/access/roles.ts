/** The ready-made roles, each with the privileges of the one before. */
export const ROLE_NAMES = ['Viewer', 'Editor', 'Designer', 'Administrator'] as const;

export type RoleName = (typeof ROLE_NAMES)[number];

export function isReadyMade(subject: 'group' | 'role', name: string): boolean {
  return ROLE_NAMES.some((role) => name === (subject === 'role' ? role : groupFor(role)));
}

/** The ready-made group that holds a role. */
export function groupFor(role: RoleName): string {
  return `${role}s`;
}
