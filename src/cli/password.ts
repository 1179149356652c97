import { text } from 'node:stream/consumers';
import password from '@inquirer/password';

/** Never an option: other users of the machine can read a command's arguments. */
export async function readPassword(): Promise<{ password: string; repeatedPassword?: string }> {
  if (!process.stdin.isTTY) return { password: (await text(process.stdin)).replace(/\r?\n$/, '') };
  const ask = (message: string): Promise<string> => password({ message }, { output: process.stderr });
  return { password: await ask('Password:'), repeatedPassword: await ask('Repeat password:') };
}
