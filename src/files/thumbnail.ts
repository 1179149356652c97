import pLimit from 'p-limit';

/** Twice a gallery's tile, for dense screens. */
const SIDE = 280;

/** Above any camera's usual picture. Some formats are decoded whole, at up to eight bytes a pixel. */
const MOST_PIXELS = 65_000_000;
const MOST_SECONDS = 15;

const DRAWN = ['image/png', 'image/apng', 'image/jpeg', 'image/gif', 'image/webp', 'image/avif', 'image/tiff'];

/** So that many uploads at once take no more memory than one. */
const inTurn = pLimit(1);

/** As WebP. Null for a file that is no picture, or is damaged or too large to draw. */
export async function thumbnailOf(path: string, mediaType: string): Promise<Buffer | null> {
  if (!DRAWN.includes(mediaType)) return null;
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  return inTurn(() =>
    sharp(path, { limitInputPixels: MOST_PIXELS, autoOrient: true, failOn: 'error' })
      .resize(SIDE, SIDE, { fit: 'inside', withoutEnlargement: true })
      .webp()
      .timeout({ seconds: MOST_SECONDS })
      .toBuffer(),
  ).catch(() => null);
}
