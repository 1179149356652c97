-- Times the candidate storage layouts in plain SQL. docs/engine.md has the figures and the choice.
-- Run it on an empty database: psql -X -q -f bench/storage-layouts.sql URL
\set ON_ERROR_STOP on
set client_min_messages = warning;
set jit = off;
set work_mem = '256MB';
set maintenance_work_mem = '512MB';

create table timing (id serial, trial text, layout text, ms numeric);

-- Keeps the fastest of the repeats.
create procedure timed(trial text, layout text, statements text, repeats int default 1) language plpgsql as $$
declare started timestamptz; best interval;
begin
  for i in 1..repeats loop
    started := clock_timestamp();
    execute statements;
    commit;
    best := least(best, clock_timestamp() - started);
  end loop;
  insert into timing (trial, layout, ms) values (trial, layout, round(extract(epoch from best) * 1000, 1));
end $$;

-- The reference job's inputs.
select setseed(0.1) \g /dev/null
create table invoices as
  select n::bigint as place, ('INV' || lpad((n::bigint * 7919 % 100000007)::text, 9, '0')) collate "C" as invoice,
    ('AC' || (random() * 50000)::int) collate "C" as account, ('C' || (random() * 99)::int) collate "C" as code,
    date '2026-01-01' + (random() * 364)::int as day, (1 + random() * 19)::bigint as qty, round((random() * 500)::numeric, 2) as price
  from generate_series(1, 1000000) n;
create table payments as select place, invoice, qty * price as paid from invoices where random() < 0.97;
create table codes as select ('C' || n) collate "C" as code, 'Code ' || n as label, n % 4 * 0.05 as vat from generate_series(0, 99) n;
vacuum analyze invoices, payments, codes;

create view priced as
  select place, invoice, account, day, label, qty * price as net, round(qty * price * (1 + vat), 2) as gross
  from invoices left join codes using (code);
create table priced_input as select * from priced;
vacuum analyze priced_input;
create view reconciled as
  select row_number() over (order by invoice) as place, invoice, min(account) as account, sum(net) as billed, sum(paid) as paid
  from (select invoice, account, net, null::numeric as paid from priced_input union all select invoice, null, null, paid from payments) sides
  group by invoice;
create view running as
  select place, invoice, account, day, sum(gross) over (partition by account order by day, invoice rows unbounded preceding) as balance
  from priced_input;

create procedure store_each_way(step text) language plpgsql as $$
declare stamped text := format('select 1 as recordset, 1 as parent, place as uid, place as source, * from %I', step);
begin
  execute format('create table heap as %s with no data', stamped);
  create unique index on heap (recordset, place);
  create index on heap (uid);
  create index on heap (parent);
  execute format('create table shape as %s with no data; create table parted (like shape) partition by list (recordset)', stamped);
  create table parted_small partition of parted default;
  create unique index on parted (recordset, place);
  commit;
  checkpoint;
  call timed('Write 1M: ' || step, 'one table', 'insert into heap ' || stamped);
  checkpoint;
  call timed('Write 1M: ' || step, 'partitions', format('create table part as %s; alter table parted attach partition part for values in (1)', stamped));
  checkpoint;
  call timed('Write 1M: ' || step, 'segments', format('create table segment as select * from %I', step));
  call timed('Index the segment afterwards: ' || step, 'segments', 'create index on segment (place)');
  drop table heap, shape, parted, segment;
end $$;
call store_each_way('priced');
call store_each_way('reconciled');
call store_each_way('running');

-- 100,000 small recordsets, of which every 5,000th is rolled back.
create table recordset as select n as id, n % 5000 <> 0 as complete from generate_series(1, 100000) n;
alter table recordset add primary key (id);
create table small as select n::bigint as version, (n + 2) / 3 as recordset, md5(n::text) as note from generate_series(1, 300000) n;
create unique index on small (version);
create index on small (recordset, version);
vacuum analyze recordset, small;
select range_agg(int8range(id * 3 - 2, id * 3, '[]')) as active from recordset where complete \gset
call timed('Page over 100,000 recordsets', 'list of ids',
  'select * from small where recordset = any (array(select id from recordset where complete)) order by recordset desc, version desc limit 100', 5);
call timed('Page over 100,000 recordsets', 'version ranges',
  format('select * from small where version <@ %L::int8multirange order by version desc limit 100', :'active'), 5);

create table many (like small) partition by list (recordset);
create index on many (version);
select format('create table many_%s partition of many for values in (%s)', n, n) from generate_series(1, 1000) n \gexec
insert into many select * from small where recordset <= 1000;
analyze many;
call timed('Find one record among small recordsets', '1,000 partitions', 'select * from many where version = 1500', 5);
call timed('Find one record among small recordsets', 'shared segment', 'select * from small where version = 1500', 5);

-- Superseding.
create table marked as select *, null::int as superseded_by from priced_input;
create unique index on marked (place);
create table supersession (version bigint, recordset int, primary key (version, recordset));
checkpoint;
call timed('Supersede 1M', 'a column', 'update marked set superseded_by = 2');
checkpoint;
call timed('Supersede 1M', 'append-only', 'insert into supersession select place, 2 from priced_input');
call timed('Roll that back', 'a column', 'update marked set superseded_by = null where superseded_by = 2');
call timed('Roll that back', 'append-only', 'update recordset set complete = false where id = 2');

-- Pages of 10M records, a tenth of the first million superseded.
create table large as select place + copy * 1000000 as place, invoice, account, day, net from generate_series(0, 9) copy, priced_input;
create index on large (place);
truncate supersession;
insert into supersession select n * 10, n from generate_series(1, 100000) n;
vacuum analyze large, supersession;
create view large_active as
  select * from large where not exists (select from supersession s join recordset r on r.id = s.recordset where s.version = place and r.complete offset 0);
call timed('First page of 10M', 'by key', 'select * from large_active order by place limit 100', 5);
call timed('Last page of 10M', 'by key', 'select * from large_active order by place desc limit 100', 5);
call timed('Last page of 10M', 'by offset', 'select * from large order by place offset 9999900 limit 100', 2);
call timed('Count 10M', 'by scanning', 'select count(*) from large', 2);

select trial, layout, ms from timing order by id;
