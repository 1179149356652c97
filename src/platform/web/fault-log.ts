import { destination, pino, stdTimeFunctions } from 'pino';

/** What the database's errors carry beside their message: statements and values, and a whole connection. */
const PRIVATE = ['query', 'parameters', 'driverError', 'detail', 'where', 'internalQuery', 'client'];

/** A line of JSON for each event, on standard error, since standard output is for a command's results. */
export const faultLog = pino(
  {
    // `serve` and `worker` say more.
    level: 'warn',
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    redact: { paths: PRIVATE.map((name) => `err.${name}`), remove: true },
  },
  destination({ dest: 2, sync: true }),
);
