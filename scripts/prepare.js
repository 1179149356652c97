// npm runs this to pack Millrace or to install it from git, but also for each `npx millrace` in the checkout.
if (process.env.npm_command !== 'exec' && process.env.npm_config_dry_run !== 'true') await import('./build.js');
