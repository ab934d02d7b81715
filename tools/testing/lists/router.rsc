/ip firewall address-list
add list=bad address=192.0.2.1
add address=192.0.2.3 list=bad
