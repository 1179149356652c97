/** All users, or the members of these groups. With no group it is the administrators alone. */
export type Audience = 'all' | readonly number[];

/** An object that has Access Permissions of its own. */
export interface Guarded {
  readonly viewedBy: Audience;
  readonly changedBy: Audience;
}
