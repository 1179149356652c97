import { destination, pino } from 'pino';

/** Faults go to standard error, since standard output is for a command's results. */
export const faultLog = pino({ base: null }, destination({ dest: 2, sync: true }));
