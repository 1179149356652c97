const described = { description: 'A note', application: 'Finance' };

const CERTIFICATE = `-----BEGIN CERTIFICATE-----
MIIBOjCB7aADAgECAhQT07CMdtCrmXeKARsg8vmI6ugTOTAFBgMrZXAwEjEQMA4G
A1UEAwwHZXhhbXBsZTAgFw0yNzAxMDQxNTE2MjBaGA8yMTI2MTIxMTE1MTYyMFow
EjEQMA4GA1UEAwwHZXhhbXBsZTAqMAUGAytlcAMhAAr/eUJWhon+kZdVlrgFky/m
LgX8CQdkVgM9rLsknFIyo1MwUTAdBgNVHQ4EFgQUsLaPMXqUGcNdSUbewWPC/VSq
VT8wHwYDVR0jBBgwFoAUsLaPMXqUGcNdSUbewWPC/VSqVT8wDwYDVR0TAQH/BAUw
AwEB/zAFBgMrZXADQQA0yPlS+Ovh/fKtTgpYcAisOZ/ZeOjW2xZyarjP0gF5q4Hv
mfdHilFOV1Qp3LoJL5FdSU6yEgpwH3MQWCz7+BUN
-----END CERTIFICATE-----`;

export const PLANS_AND_MAIL = {
  mailAccounts: [
    {
      name: 'Office',
      ...described,
      enabled: false,
      userName: 'office',
      smtpHost: 'smtp.example.com',
      smtpSecurity: 'tls',
      smtpPort: 2465,
      fromAddress: 'office@example.com',
      fromName: 'The Office',
      defaultSender: true,
      imapHost: 'imap.example.com',
      imapSecurity: 'starttls',
      imapPort: 2143,
      folder: 'Banks',
      minutesBetweenPolls: 30,
      tag: 'bank',
      acceptedSenders: ['ann@example.com', '@example.org'],
      maximumMessageSize: 10,
      trustedCertificate: CERTIFICATE,
    },
    {
      name: 'Scanner',
      enabled: false,
      userName: 'scanner',
      imapHost: 'imap.example.com',
      attachmentsGoTo: 'fileTable',
      fileTable: 'Scans',
    },
  ],
  taskPlans: [
    {
      name: 'Month End',
      ...described,
      enabled: false,
      suspendOnFailure: true,
      tasks: [
        { type: 'rollback', tables: ['Scratch'], mandatory: false },
        { type: 'analysis', tables: ['Standing', 'Matched'] },
        { type: 'tableDataDelete' },
        { type: 'system' },
      ],
      schedule: '30 6 LW * *',
      notifications: [
        { when: '_errors > 0', recipients: 'a@example.com, b@example.com', subject: '${_taskPlan}', body: 'A\nB' },
        { recipients: 'c@example.com' },
      ],
      mailAccount: 'Office',
    },
  ],
};
