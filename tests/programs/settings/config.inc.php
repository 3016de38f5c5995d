<?php
$config['db_dsnw'] = 'sqlite:///@folder@/roundcube.db?mode=0600';
$config['imap_host'] = '@host@:@imap_port@';
$config['smtp_host'] = '@host@:@smtp_port@';
$config['smtp_helo_host'] = 'webmail.example.org';
$config['des_key'] = 'twenty-four-letters-long';
$config['temp_dir'] = $config['log_dir'] = '@folder@';
$config['plugins'] = [];
$config['no_save_sent_messages'] = true;
$config['draft_autosave'] = 0;
$config['enable_spellcheck'] = false;
$config['language'] = '@language@';
$config['htmleditor'] = @htmleditor@;
$config['reply_mode'] = @reply_mode@;
