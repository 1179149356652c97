import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const STATUS = '/proc/self/status';

// On Linux, maxRSS starts from that of the process which spawned this one.
process.on('exit', () => {
  const own = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))?.[1] : undefined;
  writeFileSync('peak', own ?? String(process.resourceUsage().maxRSS));
});
