const OWN = { viewedBy: ['Designers', 'Editors'], changedBy: ['Designers'] };

type Entry = Record<string, unknown>;

/** The model with Access Permissions on every object that has any. */
export function withPermissions(model: Entry): Entry {
  const guarded = (key: string, entry: Entry): Entry => ({
    ...entry,
    ...(['datasources', 'mailAccounts'].includes(key) ? { viewedBy: OWN.viewedBy } : OWN),
    ...(['tables', 'fileTables'].includes(key) && { followsInputs: false }),
    ...(key !== 'views' && lists(entry, ['views', 'actions'])),
  });
  const lists = (entry: Entry, keys: string[]): Entry =>
    Object.fromEntries(
      keys
        .filter((key) => Array.isArray(entry[key]))
        .map((key) => [key, (entry[key] as Entry[]).map((each) => guarded(key, each))]),
    );
  return { ...model, ...lists(model, Object.keys(model)) };
}
