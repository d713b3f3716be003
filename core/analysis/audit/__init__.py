"""Is this measure right for these data?"""
