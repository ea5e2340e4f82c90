# Edits a copy of quinn-udp's src/windows.rs, with `perl -0pi`. The copy is for tests under Wine, and must never ship.

# Wine 8 answers IPV6_V6ONLY only for IPv6 sockets, and has no ECN.
s/let v6only = unsafe/let v6only = is_ipv6 && unsafe/ or die "quinn-udp no longer asks for IPV6_V6ONLY in this way\n";
s/(_RECVECN,\s+OPTION_ON,\s+\))\?;/$1.ok();/g or die "quinn-udp no longer asks for ECN in this way\n";

# Every tenth receive fails with WSAENETRESET, as on Windows after a router has reported an expired packet.
my $fault = 'static RECEIVES: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(1);
    if RECEIVES.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 10 == 0 {
        return Err(io::Error::from_raw_os_error(WinSock::WSAENETRESET));
    }';
s/(?=let wsa_recvmsg_ptr =)/$fault/ or die "quinn-udp no longer receives in this way\n";
