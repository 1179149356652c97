import { Module, type DynamicModule } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { connect } from './connect.js';
import { Database } from './database.js';
import type { BeforeUpgrade } from './migrate.js';
import { dataSourceOptions } from './options.js';

/** Connects, migrates, and provides `Database`. Each module brings its entities with `TypeOrmModule.forFeature`. */
@Module({})
export class DatabaseModule {
  static forRoot(url: string, beforeUpgrade?: BeforeUpgrade): DynamicModule {
    const orm = TypeOrmModule.forRootAsync({
      useFactory: () => ({ ...dataSourceOptions(url), autoLoadEntities: true, retryAttempts: 1, retryDelay: 0 }),
      dataSourceFactory: (options) => {
        if (!options) throw new Error('TypeORM gave no options');
        return connect(new DataSource(options), beforeUpgrade);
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
