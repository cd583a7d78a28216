logLevel: info
components: {}
