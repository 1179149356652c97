/** Every route, with the privilege that it needs. */
export const ROUTES: Record<string, string> = Object.assign(
  {},
  ...Object.values(import.meta.glob('./routes/*.ts', { eager: true, import: 'default' })),
);

export const ROLES = {
  Viewer: ['view'],
  Editor: ['view', 'edit'],
  Designer: ['view', 'edit', 'design'],
  Administrator: ['view', 'edit', 'design', 'administer'],
};

export function isApi(route: string) {
  return /^\w+ \/api(\/|$)/.test(route);
}
