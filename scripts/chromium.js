import { isProgram, onPath } from './run.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

const MAC_APPLICATIONS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];

/** The path of the browser that the tests drive, if there is one. */
export function findChromium() {
  return process.env.CHROMIUM_PATH || MAC_APPLICATIONS.find(isProgram) || NAMES.map(onPath).find(Boolean);
}
