import { installAndBuild } from './set-up.js';

// npm runs this to pack Millrace or to install it from git, but also for each `npx millrace` in the checkout.
const { npm_command: command, npm_config_dry_run: isDryRun } = process.env;
if (command !== 'exec' && isDryRun !== 'true') {
  // Only packing can come before the packages have been installed.
  if (command === 'pack') installAndBuild();
  else await import('./build.js');
}
