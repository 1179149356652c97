/** From the key of a target table to a foreign key of the table that has the relationship. */
export interface Relationship {
  readonly id: number;
  readonly name: string;
  readonly foreignKeyId: number | null;
  readonly targetId: number | null;
  /** The target's primary key, or its UID. */
  readonly keyId: number | null;
}
