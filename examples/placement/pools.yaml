# The paper gives no capacities, so these are made up. Munich has too little disk for the database server.
cloudPools:
  - {name: munich, provider: openstack, contexts: [PolicyContext1, PolicyContext3], cpus: 16, memory: 64 GB, disk: 10 TB}
  - {name: frankfurt, provider: openstack, contexts: [PolicyContext2, PolicyContext3], cpus: 32, memory: 128 GB, disk: 80 TB}
  - {name: singapore, provider: openstack, contexts: [PolicyContext5, PolicyContext6, PolicyContext7], cpus: 8, memory: 32 GB, disk: 60 TB}
  - {name: eu-central-1, provider: aws, contexts: [PolicyContext4, PolicyContext5], cpus: 64, memory: 256 GB, disk: unlimited}
