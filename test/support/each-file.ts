import { vi } from 'vitest';

// The tests' own helpers start afresh for each file. The built program and its libraries stay loaded.
vi.resetModules();
await import('./clean-up.js');
