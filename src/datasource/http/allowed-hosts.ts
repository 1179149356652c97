import { UserError } from '../../platform/user-error.js';

const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

/** An entry is a host, `*.` and a domain, or either with a port. */
export function requireAllowed(url: URL, allowedHosts: readonly string[]): void {
  const port = DEFAULT_PORTS[url.protocol] && (url.port || DEFAULT_PORTS[url.protocol]);
  if (!port) throw new UserError(`Only http and https addresses can be reached, not ${url.protocol}`);
  const isAllowed = allowedHosts.some((entry) => {
    const [, host = '', onlyPort = port] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
    const matches = host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
    return matches && Number(onlyPort) === Number(port);
  });
  if (!isAllowed) {
    throw new UserError(
      `${url.host} is not among the Allowed Hosts. An administrator can add it in the System Configuration.`,
    );
  }
}
