import type { Page, PageScreenshotOptions } from 'playwright-core';
import sharp from 'sharp';

/** Only with SCREENSHOTS=1, so that an ordinary run changes no file. */
export async function savePicture(page: Page, path: string, clip?: PageScreenshotOptions['clip']) {
  if (!process.env.SCREENSHOTS) return;
  await page.mouse.move(0, 0);
  const shot = await page.screenshot({ clip, animations: 'disabled' });
  await sharp(shot).png({ palette: true, dither: 0 }).toFile(path);
}
