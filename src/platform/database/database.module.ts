import { fileURLToPath } from 'node:url';
import { Module, type DynamicModule } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { connect } from './connect.js';
import { Database } from './database.js';
import { OWN_SCHEMA } from './schemas.js';

const MIGRATIONS = fileURLToPath(new URL('../../../migrations/*.js', import.meta.url));

/** How values are written as text must not depend on the server's own settings. */
const SESSION_OPTIONS = '-c TimeZone=UTC -c DateStyle=ISO,YMD -c extra_float_digits=1 -c jit=off';

/** A worker's four jobs hold at most nine connections each. Idle ones are closed. */
const POOL_SIZE = 48;

/** Connects, migrates, and provides `Database`. Each module brings its entities with `TypeOrmModule.forFeature`. */
@Module({})
export class DatabaseModule {
  static forRoot(url: string): DynamicModule {
    const orm = TypeOrmModule.forRootAsync({
      useFactory: () => ({
        type: 'postgres',
        driver: pg,
        url,
        schema: OWN_SCHEMA,
        autoLoadEntities: true,
        migrations: [MIGRATIONS],
        installExtensions: false,
        poolSize: POOL_SIZE,
        retryAttempts: 1,
        retryDelay: 0,
        extra: { options: SESSION_OPTIONS },
      }),
      dataSourceFactory: (options) => {
        if (!options) throw new Error('TypeORM gave no options');
        return connect(new DataSource(options));
      },
    });
    const database = {
      provide: Database,
      inject: [DataSource],
      useFactory: (dataSource: DataSource): Database => new Database(dataSource.manager),
    };
    return { module: DatabaseModule, global: true, imports: [orm], providers: [database], exports: [Database] };
  }
}
