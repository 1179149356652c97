import { rm } from 'node:fs/promises';
import { scratch } from '../formats/archives/unpack.js';
import { scratchFolder } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';

/** A folder that is made on first need. The System task removes one that a crash has left. */
export class Scratch {
  private made: Promise<string> | undefined;

  constructor(private readonly settings: Settings) {}

  readonly folder = (): Promise<string> => (this.made ??= scratch(scratchFolder(this.settings)));

  async remove(): Promise<void> {
    if (this.made) await rm(await this.made, { recursive: true, force: true });
  }
}
