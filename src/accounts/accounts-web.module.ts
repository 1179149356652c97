import { Module } from '@nestjs/common';
import { AccessWebModule } from '../access/access-web.module.js';
import { AccessModule } from '../access/access.module.js';
import { MailModule } from '../mail/mail.module.js';
import { ModelModule } from '../model/model.module.js';
import { GroupsController } from './groups.controller.js';
import { MailedLinksService } from './mailed-links.service.js';
import { OwnAccountController } from './own-account.controller.js';
import { PasswordLinkController } from './password-link.controller.js';
import { RolesController } from './roles.controller.js';
import { UsersController } from './users.controller.js';

@Module({
  imports: [AccessModule, AccessWebModule, MailModule, ModelModule],
  controllers: [GroupsController, OwnAccountController, PasswordLinkController, RolesController, UsersController],
  providers: [MailedLinksService],
})
export class AccountsWebModule {}
