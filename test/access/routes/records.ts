export default Object.fromEntries(
  ['tables', 'views'].flatMap((kind) =>
    ['', '/count', '/totals', '/profile', '/picker', '/download'].map((end) => [`GET /${kind}/:id${end}`, 'view']),
  ),
);
