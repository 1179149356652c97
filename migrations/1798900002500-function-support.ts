import type { MigrationInterface, QueryRunner } from 'typeorm';

/** None has an EXCEPTION block, which would fail in a parallel plan. A reader gives null for text that it refuses. */
const FUNCTIONS: Record<string, string> = {
  run_time: `() returns timestamptz language sql stable parallel safe as $$
    select coalesce(nullif(current_setting('millrace.started_at', true), '')::timestamptz, date_trunc('milliseconds', now()))
  $$`,

  // Immutable, so that the planner makes it a constant and hashes it.
  days_of_any_year: `() returns bytea[] language sql immutable parallel safe as $$
    select array_agg(to_char(timestamp '2001-01-01' + day * interval '1 day', '-MM-DD')::bytea) from generate_series(0, 364) day
  $$`,

  read_number: `(written text) returns numeric language plpgsql immutable strict parallel safe as $$
    begin
      if octet_length(written) <= 2000
        and written collate "C" ~ '^\\s*[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})?\\s*$' then
        return written::numeric;
      end if;
      return null;
    end $$`,

  read_iso_time: `(written text) returns timestamptz language plpgsql stable strict parallel safe as $$
    declare
      bare text collate "C" := upper(btrim(written, E' \\t\\r\\n') collate "C");
      digits text;
    begin
      if bare like '________.______' then bare := overlay(bare placing 'T' from 9); end if;
      if bare !~ ('^(?:[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8})'
        '(?:(?:[T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]{1,9})?)?'
        '|T(?:[01][0-9]|2[0-3])[0-5][0-9](?:[0-5][0-9](?:[.,][0-9]{1,9})?)?)'
        '(?: ?(?:Z|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?))?)?$') then
        return null;
      end if;
      digits := replace(left(bare, 10), '-', '');
      if millrace.make_day(left(digits, 4)::integer, substr(digits, 5, 2)::integer, substr(digits, 7, 2)::integer) is null then
        return null;
      end if;
      -- PostgreSQL would round 23:59:59.9999999 into the next day.
      if length(bare) > 22 then bare := regexp_replace(bare, '([.,][0-9]{6})[0-9]+', '\\1'); end if;
      return replace(bare, ',', '.')::timestamptz;
    end $$`,

  make_day: `(y integer, m integer, d integer) returns date language plpgsql immutable strict parallel safe as $$
    begin
      if y < 1 or m not between 1 and 12 or d < 1 then return null; end if;
      if d > 28 and date_part('day', make_date(y, m, 1) + (d - 1)) <> d then return null; end if;
      return make_date(y, m, d);
    end $$`,

  // "parts" names what each group of the regular expression holds.
  read_time: `(written text, regex text, parts text[]) returns timestamptz language plpgsql stable strict parallel safe as $$
    declare
      groups text[] := regexp_match(upper(btrim(written, E' \\t\\r\\n') collate "C"), regex collate "C");
      y integer := 1970; m integer := 1; d integer := 1; h integer := 0; mi integer := 0; s numeric := 0;
      day_of_year integer; weekday integer; half text; zone text; piece text; day date; wall_clock timestamp;
    begin
      if groups is null then return null; end if;
      for i in 1..cardinality(parts) loop
        piece := groups[i];
        case parts[i]
          when 'year' then y := piece::integer;
          when 'month' then m := piece::integer;
          when 'day' then d := piece::integer;
          when 'hour' then h := piece::integer;
          when 'minute' then mi := piece::integer;
          when 'second' then s := s + piece::integer;
          when 'fraction' then s := s + ('0.' || piece)::numeric;
          when 'shortYear' then
            y := date_part('year', millrace.run_time()) + 19;
            y := y - (y - piece::integer) % 100;
          when 'monthName' then m := strpos('JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC', left(piece, 3)) / 4 + 1;
          when 'weekday' then weekday := strpos('MON TUE WED THU FRI SAT SUN', left(piece, 3)) / 4 + 1;
          when 'dayOfYear' then day_of_year := piece::integer;
          when 'half' then half := piece;
          when 'zone' then zone := rpad(regexp_replace(replace(piece, ':', ''), '^(Z|UTC|GMT)$', '+'), 5, '0');
        end case;
      end loop;
      day := millrace.make_day(y, m, d) + coalesce(day_of_year - 1, 0);
      if half is not null then
        if h not between 1 and 12 then return null; end if;
        h := h % 12 + case half when 'PM' then 12 else 0 end;
      end if;
      if h > 23 or mi > 59 or s >= 60 or date_part('year', day) <> y or date_part('isodow', day) <> weekday then
        return null;
      end if;
      wall_clock := day + make_interval(hours => h, mins => mi, secs => trunc(s, 6));
      if zone is null then return wall_clock::timestamptz; end if;
      return wall_clock at time zone overlay(zone placing ':' from 4 for 0)::interval;
    end $$`,

  // Null where the result is outside the years 1 to 9999.
  add_units: `(start timestamptz, unit interval, n numeric) returns timestamptz language plpgsql stable strict parallel safe as $$
    declare
      result timestamptz;
    begin
      if abs(n) * extract(epoch from unit) > 4e11 or date_part('year', start) + n * extract(epoch from unit) / 31557600 < -1000 then
        return null;
      end if;
      result := start + unit * n::float8;
      return case when result >= '0001-01-01' and result < '10000-01-01' then result end;
    end $$`,

  // "affixes" are what goes before and after a positive number, and then a negative one.
  write_number: `(number numeric, least_whole integer, least_places integer, most_places integer, group_size integer, affixes text[])
    returns text language plpgsql immutable strict parallel safe as $$
    declare
      rounded numeric := round(number, most_places);
      whole text := ltrim(split_part(abs(rounded)::text, '.', 1), '0');
      places text := rtrim(split_part(rounded::text, '.', 2), '0');
      side integer := case when rounded < 0 then 3 else 1 end;
    begin
      whole := repeat('0', least_whole - length(whole)) || whole;
      places := places || repeat('0', least_places - length(places));
      if whole = '' and places = '' then whole := '0'; end if;
      if group_size > 0 then
        whole := ltrim(reverse(regexp_replace(reverse(whole), repeat('.', group_size), '\\&,', 'g')), ',');
      end if;
      return affixes[side] || whole || case when places = '' then '' else '.' || places end || affixes[side + 1];
    end $$`,

  json_steps: `(path text) returns text[] language sql immutable strict parallel safe as $$
    select array(
      select coalesce(step[1], step[2], step[3])
      from regexp_matches(regexp_replace(path collate "C", '^[$](?=[.[]|$)', ''), '"([^"]*)"|''([^'']*)''|([^].["'']+)', 'g') step
    )
  $$`,
};

export class FunctionSupport1798900002500 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, rest] of Object.entries(FUNCTIONS)) await runner.query(`create function millrace.${name}${rest}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const name of Object.keys(FUNCTIONS)) await runner.query(`drop function millrace.${name}`);
  }
}
