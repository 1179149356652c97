import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What can raise an error is volatile, so that the planner never calls it for a branch that no record takes. */
const CAN_FAIL = 'language plpgsql volatile parallel safe';
const PLAIN = 'language sql stable parallel safe';

const FAILURES_AND_MESSAGES = `
  -- It is hardly ever reached, so it should not weigh on a plan.
  create function millrace.fail(message text, result_type anyelement) returns anyelement ${CAN_FAIL} cost 1 as $$
  begin
    raise exception using errcode = 'MR001', message = coalesce(message, 'a value could not be computed');
  end $$;

  -- INFO reaches the client whatever the server's settings, and stays out of the server's own log.
  create function millrace.log_message(level text, message text) returns text
  language plpgsql volatile parallel restricted as $$
  begin
    if level is not null then
      raise info using errcode = 'MR002', detail = level, message = coalesce(message, '');
    end if;
    return null;
  end $$;`;

/** Over values in order, the start of the set that each belongs to: the one before, if the value can `reach` it. */
const KEY_TOLERANCES = `
  create function millrace.set_start_step(start anyelement, value anyelement, reach anyelement) returns anyelement
  language plpgsql immutable parallel safe as $$
  begin
    return case when start >= reach then start else value end;
  end $$;

  create aggregate millrace.set_start(value anyelement, reach anyelement)
    (sfunc = millrace.set_start_step, stype = anyelement);`;

/** As `sum`, and quicker over one or two values, since it sets up no accumulator. */
const SHORT_SUM = `create aggregate millrace.short_sum(numeric)
  (sfunc = numeric_add, stype = numeric, combinefunc = numeric_add, parallel = safe);`;

/** See src/expression/emit/tagged.ts. */
const TAGGED_VALUES = `
  create function millrace.tagged(tag text, value jsonb) returns jsonb ${PLAIN} strict
  return jsonb_build_object(tag, value);

  create function millrace.tagged_family(value jsonb) returns text ${PLAIN}
  return case jsonb_typeof(value)
    when 'string' then 'text' when 'number' then 'number' when 'boolean' then 'truth' when 'array' then 'list'
    when 'object' then case when value ? 'float' then 'number' else 'time' end end;

  create function millrace.tagged_elements(value jsonb) returns jsonb[] ${PLAIN} strict
  return case when jsonb_typeof(value) <> 'array' then array[value] else array(
    select nullif(element, 'null') from jsonb_array_elements(value) with ordinality as listed (element, place) order by place
  ) end;

  -- As JSON is exported: an exact number is text, so that no reader loses its digits.
  create function millrace.tagged_json(value jsonb) returns jsonb language plpgsql stable parallel safe strict as $$
  begin
    if jsonb_typeof(value) = 'array' then
      return to_jsonb(array(
        select case jsonb_typeof(element) when 'number' then to_jsonb(element::text) else millrace.tagged_json(element) end
        from jsonb_array_elements(value) with ordinality as listed (element, place) order by place));
    end if;
    return case jsonb_typeof(value)
      when 'number' then to_jsonb(value::text)
      when 'object' then coalesce(value->'float', value->'date', value->'datetime')
      else value end;
  end $$;

  -- For people to read.
  create function millrace.tagged_text(value jsonb) returns text language plpgsql stable parallel safe strict as $$
  begin
    if jsonb_typeof(value) <> 'array' then return millrace.tagged_json(value) #>> '{}'; end if;
    return '[' || array_to_string(array(
      select case jsonb_typeof(element) when 'string' then element::text else millrace.tagged_text(element) end
      from jsonb_array_elements(value) with ordinality as listed (element, place) order by place limit 100
    ), ', ', '_NULL') || case when jsonb_array_length(value) > 100 then ', …]' else ']' end;
  end $$;

  create function millrace.several_values(list jsonb) returns text ${PLAIN}
  return 'the list ' || left(millrace.tagged_text(list), 80) || ' has ' || jsonb_array_length(list)
    || ' values, where one value is needed';

  create function millrace.tagged_only(value jsonb) returns jsonb ${CAN_FAIL} strict as $$
  begin
    while jsonb_typeof(value) = 'array' loop
      if jsonb_array_length(value) > 1 then return millrace.fail(millrace.several_values(value), value); end if;
      value := nullif(value->0, 'null');
    end loop;
    return value;
  end $$;

  -- Gives text that casts to the wanted family: text, number, whole, time or truth.
  create function millrace.untagged(value jsonb, wanted text) returns text ${CAN_FAIL} strict as $$
  declare
    single jsonb := millrace.tagged_only(value);
    family text := millrace.tagged_family(single);
    plain text := coalesce(single->>'float', single->>'date', single->>'datetime', single #>> '{}');
  begin
    if single is null or wanted = 'null' then return null; end if;
    if wanted = 'truth' then
      return case family when 'truth' then plain when 'number' then (plain::numeric <> 0)::text else 'true' end;
    elsif wanted = 'text' and family = 'time' then
      return to_char(plain::timestamptz, case when single ? 'date' then 'YYYYMMDD' else 'YYYYMMDD.HH24MISS' end);
    elsif wanted in ('text', family) then
      return plain;
    elsif wanted <> 'time' and family = 'truth' then
      return plain::boolean::integer::text;
    elsif wanted = 'whole' and family = 'number' then
      if plain::numeric % 1 = 0 then return trunc(plain::numeric)::text; end if;
    end if;
    return millrace.fail('"' || left(plain, 80) || '" is '
      || case family when 'text' then 'text, ' else '' end || 'not '
      || case wanted when 'time' then 'a date' when 'whole' then 'a whole number' else 'a number' end, plain);
  end $$;

  create function millrace.tagged_plus(a jsonb, b jsonb) returns jsonb ${CAN_FAIL} as $$
  begin
    a := millrace.tagged_only(a);
    b := millrace.tagged_only(b);
    if 'string' in (jsonb_typeof(a), jsonb_typeof(b)) then
      return to_jsonb(concat(millrace.untagged(a, 'text'), millrace.untagged(b, 'text')));
    end if;
    if a is null and b is null then return null; end if;
    return to_jsonb(coalesce(millrace.untagged(a, 'number')::numeric, 0) + coalesce(millrace.untagged(b, 'number')::numeric, 0));
  end $$;

  -- Negative, zero or positive. Values of different families are unequal, and have no order; nor has null.
  create function millrace.tagged_compare(a jsonb, b jsonb, orders boolean) returns integer ${CAN_FAIL} as $$
  declare
    family text;
    x text;
    y text;
  begin
    a := millrace.tagged_only(a);
    b := millrace.tagged_only(b);
    if a is null or b is null then return case when not orders then (a is distinct from b)::integer end; end if;
    family := millrace.tagged_family(a);
    if family <> millrace.tagged_family(b) and not orders then return 1; end if;
    if family <> millrace.tagged_family(b) then
      return millrace.fail(format('"%s" and "%s" are of different types, and have no order',
        left(millrace.tagged_text(a), 80), left(millrace.tagged_text(b), 80)), 0);
    end if;
    x := millrace.untagged(a, family);
    y := millrace.untagged(b, family);
    if family = 'number' then return sign(x::numeric - y::numeric); end if;
    if family <> 'time' then return bttextcmp(x collate "C", y collate "C"); end if;
    if a ? 'date' or b ? 'date' then return x::date - y::date; end if;
    return timestamptz_cmp(x::timestamptz, y::timestamptz);
  end $$;`;

const LISTS_AND_TEXT = `
  create function millrace.with_element(list anyarray, place numeric, value anyelement) returns anyarray ${CAN_FAIL} as $$
  begin
    if (place between 1 and 10000000) is not true then
      return millrace.fail(format('setElement needs a position from 1 to 10,000,000, and this is %s', coalesce(place::text, 'null')), list);
    end if;
    -- An empty array would start at the position that is set.
    if coalesce(cardinality(list), 0) = 0 then list[1] := null; end if;
    list[place] := value;
    return list;
  end $$;

  create function millrace.url_encoded(value text) returns text ${PLAIN} strict
  return case when value in ('.', '..') then replace(value, '.', '%2E') else array_to_string(array(
    select case when sign collate "C" ~ '[A-Za-z0-9._~-]' then sign
      else regexp_replace(upper(encode(convert_to(sign, 'UTF8'), 'hex')), '..', '%\\&', 'g') end
    from string_to_table(value, null) with ordinality as signs (sign, place) order by place
  ), '') end;`;

export class ExpressionSupport1798900002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(FAILURES_AND_MESSAGES + KEY_TOLERANCES + SHORT_SUM + TAGGED_VALUES + LISTS_AND_TEXT);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop aggregate millrace.short_sum(numeric)');
    const definitions = FAILURES_AND_MESSAGES + KEY_TOLERANCES + TAGGED_VALUES + LISTS_AND_TEXT;
    await runner.query(`drop function ${definitions.match(/(?<=create function )[\w.]+/g)?.join(', ')} cascade`);
  }
}
