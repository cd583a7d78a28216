# What is masked besides a Secret's own values.
#
# An entry has an id, a reason, and one of:
#   field   A field that is masked with all that is inside it.
#   key     Globs for the names of variables, keys and flags whose values are masked. Names are matched as lower-case words
#           joined by underscores, so dbPassword, DB_PASSWORD and db.password are all db_password. `except` takes names
#           out of the same entry.
#
# Any entry that matches is enough, so the order does not matter.
secrets:
- id: credential-names
  reason: Names under which credentials are usually kept
  key:
  - "*{password,passwd,passphrase,secret,token,credential,apikey,accesskey,privatekey,authorization,bearer}*"
  - "*{api,access,private,encryption,signing,license,master,client}_key*"
  - "*_key"
  - "*_keys"
  - "*_key_[0-9]*"
  - "{,*_}{psk,sas,auth,basicauth,dsn,salt,pepper,cookie,cred,creds,pat,jwt,pin,otp,totp,hmac,mnemonic,masterauth,user_info,userinfo,encrypt,auth_users}"
  - "{,*_}{pass,pwd,pw}_*"
  # Run together, as in BINDPW, STOREPASS and AUTHKEY.
  - "*{pass,pw,pwd,passcode,?key,creds,psk,cookie,community}"
  - "{,*_}{auth_header,otlp_*headers,recovery_code,recovery_codes}"
  - "{,*_}{otp,totp,cookie,key,wallet}_seed"
  - "*{connection_string,connectionstring,dockerconfigjson,dockercfg,kubeconfig,string_data}"
  # Files that hold nothing else.
  - "{,*_}{netrc,npmrc,pypirc,keytab,jks,p12,pfx,userlist_txt,id_rsa,id_dsa,id_ecdsa,id_ed25519,id_ed_25519,key_pem,key_json}"
  except:
  - "*{bypass,compass,multipass,overpass,monkey,hotkey,valkey,turnkey,sortkey,pubkey,publickey}"
  - "{sort_key,tokenizer}"
  # These point at a credential, and hold none.
  - "*{secret_name,secret_namespace,secret_ref,key_ref,store_ref,pull_secrets,existing_secret}"
  - "*{automount_service_account_token,topology_key,label_keys,public_key}"
  - "*_{url,uri,endpoint,path,ttl,timeout,expiry,lifetime,length,mode}"
  - "*max_*tokens"

- id: credential-urls
  reason: Addresses that are a credential in themselves
  key: "*{webhook_url,hook_url,slack_api_url,secret_url,sas_url,_webhook}"

- id: last-applied-copy
  reason: kubectl keeps a copy of the whole object here
  field: metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]
